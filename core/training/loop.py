"""The LoRA training loop: seeded, resumable, on CPU or under accelerate."""

import hashlib
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import save_file
from transformers import get_scheduler

from roadscribe.core.errors import RoadscribeError
from roadscribe.core.progress import Progress, Work

# The model's inputs, with `logits_to_keep` naming the positions that predict `targets`.
Batch = dict[str, torch.Tensor]
Example = Callable[[], Batch]

CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Recipe:
    rank: int = 16
    alpha: int = 32
    dropout: float = 0.0
    # Layers below this stay frozen, which spares their backward pass.
    first_layer: int = 0
    learning_rate: float = 5e-4
    schedule: str = "linear"
    warm_up: float = 0.03
    epochs: float = 1.0
    # Examples an update, over all processes.
    batch: int = 1
    seed: int = 0


@dataclass(frozen=True)
class Outcome:
    adapter: Path
    steps: int
    held_out_loss_before: float | None
    held_out_loss_after: float | None


def train_lora(
    base: Any, examples: Sequence[Example], held_out: Sequence[Example], recipe: Recipe, out: Path
) -> Work[Outcome]:
    """Train an adapter into `out`, going on from the checkpoint there if it is of the same run."""
    accelerator = Accelerator(cpu=not (torch.cuda.is_available() or torch.backends.mps.is_available()))
    torch.manual_seed(recipe.seed)
    model = _with_lora(base, recipe)
    order = _order(len(examples), recipe, accelerator)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, recipe.learning_rate, betas=(0.9, 0.99), weight_decay=0.0, fused=True)
    each = max(1, recipe.batch // accelerator.num_processes)
    updates = [order[first : first + each] for first in range(0, len(order), each)]
    schedule = get_scheduler(recipe.schedule, optimizer, round(recipe.warm_up * len(updates)), len(updates))
    running, stepper = accelerator.prepare(model, optimizer)

    out.mkdir(parents=True, exist_ok=True)
    checkpoint = out / "checkpoint.pt"
    run = {**asdict(recipe), "examples": len(examples), "steps": len(updates)}
    if isinstance(base, PeftModel):
        weights = b"".join(parameter.detach().float().cpu().numpy().tobytes() for parameter in parameters)
        run["start"] = hashlib.sha256(weights).hexdigest()
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=accelerator.device)
        if state["run"] != run:
            raise RoadscribeError(f"{out} holds a run with other records or settings; choose another folder.")
        set_peft_model_state_dict(model, state["adapter"])
        optimizer.load_state_dict(state["optimizer"])
        schedule.load_state_dict(state["schedule"])
        done, before = state["done"], state["before"]
    else:
        done, before = 0, (yield from _held_out_loss(model, held_out, accelerator.device))

    saved_at = time.monotonic()
    for step in range(done, len(updates)):
        running.train()
        torch.manual_seed(recipe.seed + step)  # Dropout is the same after a resume.
        for index in updates[step]:
            loss = _loss(running, examples[index](), accelerator.device)
            accelerator.backward(loss / len(updates[step]))
        accelerator.clip_grad_norm_(parameters, 1.0)
        stepper.step()
        schedule.step()
        stepper.zero_grad()
        due = step + 1 == len(updates) or time.monotonic() - saved_at > CHECKPOINT_SECONDS
        if due and accelerator.is_main_process:
            state = {"run": run, "done": step + 1, "before": before, "adapter": get_peft_model_state_dict(model)}
            state |= {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            torch.save(state, out / "checkpoint.partial")
            (out / "checkpoint.partial").replace(checkpoint)
            _save_adapter(model, out)
            saved_at = time.monotonic()
        yield Progress(f"Training (loss {loss.item():.2f})", (step + 1) / len(updates))
    return Outcome(out, len(updates), before, (yield from _held_out_loss(model, held_out, accelerator.device)))


def _with_lora(base: Any, recipe: Recipe) -> PeftModel:
    if isinstance(base, PeftModel):
        base.set_requires_grad(base.active_adapter)
        return base
    depth = base.config.get_text_config().num_hidden_layers
    layers = "|".join(map(str, range(min(recipe.first_layer, depth - 1), depth)))
    projections = rf".*(text_model|language_model)\.layers\.({layers})\..*_proj"
    config = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, lora_dropout=recipe.dropout, target_modules=projections)
    model = get_peft_model(base, config)
    assert isinstance(model, PeftModel)
    return model


def _order(count: int, recipe: Recipe, accelerator: Accelerator) -> list[int]:
    """This process's share of the shuffled epochs; every process gets the same number of steps."""
    shuffle, order = random.Random(recipe.seed), list[int]()
    steps = max(1, round(count * recipe.epochs / accelerator.num_processes))
    while len(order) < steps * accelerator.num_processes:
        order += shuffle.sample(range(count), count)
    return order[accelerator.process_index :: accelerator.num_processes][:steps]


def _loss(model: Any, batch: Batch, device: torch.device) -> torch.Tensor:
    inputs = {name: tensor.to(device) for name, tensor in batch.items()}
    targets = inputs.pop("targets")
    return torch.nn.functional.cross_entropy(model(**inputs, use_cache=False).logits[0].float(), targets)


def _held_out_loss(model: PeftModel, examples: Sequence[Example], device: torch.device) -> Work[float | None]:
    model.eval()
    losses = []
    for example in examples:
        with torch.no_grad():
            losses.append(_loss(model, example(), device).item())
        yield Progress("Measuring held-out loss", len(losses) / len(examples))
    return sum(losses) / len(losses) if losses else None


def _save_adapter(model: PeftModel, out: Path) -> None:
    """peft's format at half precision, which halves the file; replaced whole, so it can be loaded mid-run."""
    weights = {name: tensor.half().cpu().contiguous() for name, tensor in get_peft_model_state_dict(model).items()}
    save_file(weights, out / "adapter.partial", metadata={"format": "pt"})
    (out / "adapter.partial").replace(out / "adapter_model.safetensors")
    model.peft_config["default"].save_pretrained(str(out))
