from consolidation.models.console import StaleMentalModel
from consolidation.models.directives import Directive
from consolidation.models.mental_models import MentalModel, MentalModelHistory
from consolidation.models.pages import KnowledgeNode
from consolidation.models.personal import Pause, SeenChat

__all__ = [
    "Directive",
    "KnowledgeNode",
    "MentalModel",
    "MentalModelHistory",
    "Pause",
    "SeenChat",
    "StaleMentalModel",
]
