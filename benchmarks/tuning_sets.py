"""Writes two sets for `rosesql eval`, both made from the tuning dialogues.

held_out.json has the dialogues over the databases that are set aside and never read.
reworded.json has the 60 dialogues of seed 1, with their questions in a model's other words.

    python benchmarks/tuning_sets.py DATA/tune/cosql_train_part.json OUT_FOLDER
"""

import hashlib
import json
import sys
from pathlib import Path


def is_held_out(database: str) -> bool:
    return hashlib.sha256(database.encode()).digest()[0] % 4 == 0


def reworded(dialogue: dict, questions: list[str | None]) -> dict:
    turns = zip(dialogue["interaction"], questions, strict=True)
    interaction = [turn | {"utterance": other or turn["utterance"]} for turn, other in turns]
    return dialogue | {"interaction": interaction}


def main(file: str, folder: str) -> None:
    dialogues = json.loads(Path(file).read_bytes())
    wordings = json.loads(Path(__file__).with_name("reworded.json").read_bytes())
    sets = {
        "held_out": [each for each in dialogues if is_held_out(each["database_id"])],
        "reworded": [reworded(dialogues[int(at)], words) for at, words in wordings.items()],
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, chosen in sets.items():
        Path(folder, f"{name}.json").write_text(json.dumps(chosen))


if __name__ == "__main__":
    main(*sys.argv[1:])
