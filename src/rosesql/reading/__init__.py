"""The model reads a question, in the paper's three stages.

`dependency_analysis` finds the turn that it builds on, `trajectory_search` finds worked turns
like it, and `hierarchical_reasoning` has the model write the next role state.
"""
