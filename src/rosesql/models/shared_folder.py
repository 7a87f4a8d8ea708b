"""Where converted models are kept, with all else that is the same for every database."""

from pathlib import Path


def shared_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "rosesql")
