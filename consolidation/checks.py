"""System checks. Each names its fix."""

from typing import Any

from django.core import checks


@checks.register("hindsight", deploy=True)
def check_models(**kwargs: Any) -> list[checks.CheckMessage]:
    from consolidation.health.local_models import local_models  # It imports ONNX Runtime.

    return [
        checks.Warning(
            f"{model.files.model}, the model of {model.setting}, is not on this machine.",
            "Run `hindsight_models download` as you build the image, with the HF_HOME that it runs with.",
            id="hindsight.W006",
        )
        for model in local_models()
        if not model.files.are_stored()
    ]
