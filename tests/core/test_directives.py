import pytest

from consolidation.api import create_directive, delete_directive, update_directive
from memory.errors import InvalidInput, NotFound
from memory.models import Bank


def test_a_refused_directive_leaves_no_new_bank(db):
    with pytest.raises(InvalidInput, match="content"):
        create_directive("acme", name="Tone", content="")
    assert not Bank.objects.exists()


def test_an_update_changes_only_its_fields_and_brings_no_deleted_directive_back(db):
    directive = create_directive("acme", name="Tone", content="Be brief.")
    update_directive(directive, priority=2)
    assert update_directive(directive, name="Length").priority == 2
    delete_directive(directive)
    with pytest.raises(NotFound):
        update_directive(directive, priority=3)
