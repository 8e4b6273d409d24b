from consolidation.models.console import StaleMentalModel
from consolidation.models.directives import Directive
from consolidation.models.mental_models import MentalModel, MentalModelHistory

__all__ = ["Directive", "MentalModel", "MentalModelHistory", "StaleMentalModel"]
