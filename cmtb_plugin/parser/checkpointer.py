"""Checkpoints that a kill at any moment cannot spoil."""

import shutil
from pathlib import Path

import torch
from allennlp.training import Checkpointer, Trainer
from allennlp.training.trainer import TrainerCheckpoint

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.storage.atomic import atomic_path


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    def save_checkpoint(self, trainer: Trainer) -> None:
        state = trainer.get_checkpoint_state()
        if state is not None:
            moment = [
                state.trainer_state[f"{unit}_completed"] for unit in ("epochs", "batches_in_epoch")
            ]
            # AllenNLP finds checkpoints by the model's file, so that one is written last.
            with plain_errors():
                _save(state.trainer_state, self._training_state_path(*moment))
                _save(state.model_state, self._model_state_path(*moment))
        # It leaves the files that exist alone, and removes the old ones.
        super().save_checkpoint(trainer)

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        """The trainer copies a checkpoint to best.th after saving it; a kill may fall between."""
        state, latest = super().load_checkpoint(), self.find_latest_checkpoint()
        if state and latest and not self.state_is_sharded:
            progress = state.trainer_state
            is_copied = (
                not progress["batches_in_epoch_completed"] and "moving_average" not in progress
            )
            if is_copied and progress["metric_tracker"]["is_best_so_far"]:
                best = progress["best_model_filename"] = str(
                    Path(self._serialization_dir, "best.th")
                )
                with plain_errors(), atomic_path(best) as partial:
                    shutil.copyfile(latest[0], partial)
        return state


def _save(state: object, path: str) -> None:
    with atomic_path(path) as partial:
        try:
            torch.save(state, partial)
        except RuntimeError as error:
            raise CmtbError(f"cannot write {path}; is the disk full? ({error})") from error
