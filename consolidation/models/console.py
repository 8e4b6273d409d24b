"""A proxy that gives a page of the admin a place in its menu. It uses its parent's permissions."""

from consolidation.models.mental_models import MentalModel


class StaleMentalModel(MentalModel):
    class Meta:
        proxy = True
        default_permissions = ()
