"""Checkpoints that a kill at any moment cannot spoil, and that leave out a frozen encoder."""

import shutil
from pathlib import Path
from typing import Any

import torch
from allennlp.training import Checkpointer
from allennlp.training.trainer import TrainerCheckpoint

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.parser.model import ENCODER
from cmtb_plugin.parser.runs import BEST
from cmtb_plugin.storage.atomic import PathLike, atomic_path


@Checkpointer.register("atomic")
class AtomicCheckpointer(Checkpointer):
    model: torch.nn.Module
    """The one in training, which has the frozen weights. It is set before a checkpoint loads."""

    def save_checkpoint(self, trainer: Any) -> None:
        state = trainer.get_checkpoint_state()
        if state is not None:
            moment = [
                state.trainer_state[f"{unit}_completed"] for unit in ("epochs", "batches_in_epoch")
            ]
            # With no validation data, only the last checkpoint can become the model.
            if trainer._validation_data_loader is None and moment[0] < trainer._num_epochs:
                for name in self._frozen(trainer.model):
                    del state.model_state[name]
            # AllenNLP finds checkpoints by the model's file, so that one is written last.
            with plain_errors():
                save_state(state.trainer_state, self._training_state_path(*moment))
                save_state(state.model_state, self._model_state_path(*moment))
        # It leaves the files that exist alone, and removes the old ones.
        super().save_checkpoint(trainer)

    def load_checkpoint(self) -> TrainerCheckpoint | None:
        """The trainer copies a checkpoint to best.th after saving it; a kill may fall between."""
        state, latest = super().load_checkpoint(), self.find_latest_checkpoint()
        if state and latest and not self.state_is_sharded:
            for name, weight in self._frozen(self.model).items():
                state.model_state.setdefault(name, weight)
            progress = state.trainer_state
            is_copied = (
                not progress["batches_in_epoch_completed"] and "moving_average" not in progress
            )
            if is_copied and progress["metric_tracker"]["is_best_so_far"]:
                best = progress["best_model_filename"] = str(Path(self._serialization_dir, BEST))
                with plain_errors(), atomic_path(best) as partial:
                    shutil.copyfile(latest[0], partial)
        return state

    def _frozen(self, model: torch.nn.Module) -> dict[str, torch.Tensor]:
        weights = () if self.state_is_sharded else model.named_parameters()
        return {name: w for name, w in weights if name.startswith(ENCODER) and not w.requires_grad}

    # AllenNLP's own two read the folder's name as a pattern, which fails for run[2].

    def _find_all_checkpoints(self) -> set[tuple[int, int]]:
        own = f"_w{self._rank}" if self.state_is_sharded else ""
        files = Path(self._serialization_dir).glob(f"model_state_e*_b*{own}.th")
        return set(filter(None, map(self._parse_model_state_path, files)))

    def _remove_checkpoint(self, epochs_completed: int, batches_in_epoch_completed: int) -> None:
        moment = f"e{epochs_completed}_b{batches_in_epoch_completed}"
        for kind in ("model", "training"):
            for file in Path(self._serialization_dir).glob(f"{kind}_state_{moment}[._]*th"):
                file.unlink()


def save_state(state: object, path: PathLike) -> None:
    """`torch.save`, whole or not at all, and with a message for a full disk."""
    with atomic_path(path) as partial:
        try:
            torch.save(state, partial)
        except RuntimeError as error:
            raise CmtbError(f"cannot write {path}; is the disk full? ({error})") from error
