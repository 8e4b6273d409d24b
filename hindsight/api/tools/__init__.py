"""The MCP tools. Most are the view of the HTTP route that does the same, with fewer arguments."""

from hindsight.api import (
    banks,
    directives,
    documents,
    entities,
    memories,
    mental_models,
    operations,
    pages,
    retain,
)
from hindsight.api.tools import adapted
from hindsight.api.tools.registry import offer

ITEM = "content context timestamp tags metadata document_id update_mode key strategy"
QUESTION = "query tags tags_match tag_groups max_tokens budget as_of"
MODEL = "name source_query mental_model_id tags tags_match max_tokens refresh_after_consolidation trigger"
AS_TRIGGER = {"refresh_after_consolidation": "trigger_refresh_after_consolidation"}
PAGE = "name source_query parent_id tags max_tokens refresh_after_consolidation trigger"

offer(adapted.retain, "writes", takes=ITEM)
offer(adapted.retain, "writes", takes=ITEM, name="sync_retain")
offer(adapted.recall, "reads", takes=f"{QUESTION} types prefer_observations query_timestamp")
offer(adapted.reflect, "reads", takes=f"{QUESTION} fact_types context", renamed={"fact_types": "types"})

offer(banks.list_banks, "reads", renamed={"q": "query"}, across_banks=True)
offer(adapted.create_bank, "writes", across_banks=True)
offer(adapted.get_bank, "reads")
offer(banks.get_stats, "reads", name="get_bank_stats", takes="")
offer(adapted.update_bank, "writes")
offer(banks.delete_bank, "destroys")
offer(retain.clear_memories, "destroys")

offer(memories.list_memories, "reads", takes="type q tags tags_match limit offset", without="none")
offer(memories.get_memory, "reads")
offer(
    memories.update_memory,
    "destroys",
    takes="memory_id text context occurred_start occurred_end fact_type entities",
)
offer(adapted.invalidate_memory, "destroys")

offer(documents.list_documents, "reads", takes="q limit offset")
offer(documents.get_document, "reads")
offer(documents.delete_document, "destroys")
offer(entities.list_tags, "reads", takes="q limit offset")

offer(operations.list_operations, "reads", takes="status limit offset")
offer(operations.get_operation, "reads", takes="operation_id")
offer(operations.cancel_operation, "destroys")

offer(directives.list_directives, "reads", takes="tags active_only")
offer(directives.create_directive, "writes")
offer(directives.delete_directive, "destroys")

offer(adapted.list_mental_models, "reads")
offer(adapted.get_mental_model, "reads")
offer(adapted.create_mental_model, "writes", takes=MODEL, renamed=AS_TRIGGER)
offer(adapted.update_mental_model, "writes", takes=MODEL, renamed=AS_TRIGGER)
offer(mental_models.delete_mental_model, "destroys")
offer(mental_models.refresh_mental_model, "writes", takes="mental_model_id")
offer(mental_models.clear_mental_model, "destroys")

offer(pages.get_tree, "reads", name="get_knowledge_base_tree", takes="tags tags_match", without="defaults")
offer(
    pages.search_pages,
    "reads",
    name="search_knowledge_base",
    takes="q limit tags tags_match",
    renamed={"q": "query"},
)
offer(adapted.get_knowledge_page, "reads")
offer(adapted.create_knowledge_page, "writes", takes=PAGE)
offer(adapted.create_knowledge_folder, "writes")
offer(adapted.update_knowledge_node, "writes", takes=f"node_id {PAGE}")
offer(pages.delete_node, "destroys", name="delete_knowledge_node")
