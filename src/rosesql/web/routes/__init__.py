"""The API's routes, a module for each kind of thing.

Routes that return rows encode them in a worker thread, so that the event loop never does.
"""
