"""The overview: is it healthy, what is it doing, and what is it costing?"""

from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import URLPattern, reverse

from memory.admin.kit.base import ReadOnlyAdmin, may
from memory.admin.kit.sites import console_page
from memory.admin.kit.tenants import allowed_banks, visible
from memory.admin.pages import charts
from memory.admin.pages.operations import RETRYING, title_of, with_subjects
from memory.conf import conf
from memory.models import AsyncOperation, Bank, LLMCall, MemoryUnit, Overview, ScopeRevision, WorkerPulse
from memory.models.ledger import utc_today
from memory.models.operations import CANCELLED_WITH_TEXT
from memory.operations.kinds import operation_types
from memory.templatetags.hindsight_admin import main_pages, page_url

TOP = 5
# The LLM is failing if this many of the latest calls did.
FAILED_CALLS = 3
OPERATIONS = "memory.asyncoperation"


def tile(label: str, count: int, model: str, tone: str = "", **query: Any) -> dict[str, Any]:
    return {"label": label, "count": count, "url": page_url(model, **query), "tone": tone}


@console_page(Overview)
class OverviewAdmin(ReadOnlyAdmin):
    template = "overview"

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist_view, "changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.has_view_permission(request):
            return self.page(request, self.template, title="Overview", **self.figures(request))
        # Signing in leads here, whatever the user may see.
        if not (apps := self.admin_site.get_app_list(request)):
            raise PermissionDenied
        pages = [url for _, url in main_pages(apps)]
        return HttpResponseRedirect(
            pages[0] if pages else reverse("admin:index", current_app=self.admin_site.name)
        )

    def figures(self, request: HttpRequest) -> dict[str, Any]:
        """Only what the user could also read in the lists."""
        workers = list(WorkerPulse.objects.alive().order_by("host")[:TOP])
        page: dict[str, Any] = {
            "banks": visible(request, Bank.objects.all()).count(),
            "sees_all_banks": allowed_banks(request) is None,
            "workers": workers,
            "last_pulse": None if workers else WorkerPulse.objects.order_by("-seen_at").first(),
            "llm": conf.uses_llm and (conf.LLM_MODEL or conf.LLM_PROVIDER),
            "embedding_model": conf.EMBEDDING_MODEL,
            "local_model": conf.uses_local_model and conf.NLI_MODEL,
            "tiles": [],
            "charts": [],
            "problems": [],
        }
        for model, add in [
            (AsyncOperation, add_operations),
            (MemoryUnit, add_units),
            (LLMCall, add_spending),
            (LLMCall, add_llm_failures),
        ]:
            if may(request, "view", model):
                add(request, page)
        return page


def problem(page: dict[str, Any], count: int, one: str, many: str, url: str) -> None:
    if count:
        page["problems"].append((f"{count:,} {one if count == 1 else many}", url))


def add_operations(request: HttpRequest, page: dict[str, Any]) -> None:
    operations = visible(request, AsyncOperation.objects.all())
    in_flight = tile(
        "In-flight operations", operations.in_flight().count(), "memory.inflightoperation", "info"
    )
    failed = tile("Failed operations", operations.unresolved().count(), OPERATIONS, "bad", attention="yes")
    page["tiles"] += [in_flight, failed]
    page["charts"].append(charts.operations_ended(request))
    failures = with_subjects(operations.unresolved()).defer("task_payload", "result").order_by("-finished_at")
    page["failures"] = [(operation, title_of(operation)) for operation in failures[:3]]
    problem(page, failed["count"], "operation failed", "operations failed", failed["url"])
    for kind, count in operations.filter(RETRYING).values_list("operation_type").annotate(Count("pk")):
        label = dict(operation_types()).get(kind, kind)
        url = page_url(OPERATIONS, attention="retrying", operation_type__exact=kind)
        page["problems"].append((f"{label} is failing: {count:,} to be tried again", url))
    problem(
        page,
        operations.filter(CANCELLED_WITH_TEXT).count(),
        "cancelled retain holds text that was never stored",
        "cancelled retains hold text that was never stored",
        page_url(OPERATIONS, attention="text"),
    )
    consolidations = operations.filter(
        operation_type="consolidation", status="completed", result__has_key="facts"
    )
    latest = consolidations.order_by("-finished_at").values_list("pk", "result").first()
    if conf.uses_local_model and latest and (reason := latest[1].get("local_model_error")):
        text = f"Without the local model, consolidation merges only repeats. {reason}"
        page["problems"].append((text, page_url(OPERATIONS, "change", latest[0])))
    lost = operations.abandoned().count()
    problem(page, lost, "operation lost its worker", "operations lost their worker", in_flight["url"])


def add_units(request: HttpRequest, page: dict[str, Any]) -> None:
    units = "memory.memoryunit"
    waiting = visible(request, MemoryUnit.objects.backlog()).filter(bank__enable_observations=True)
    backlogs = list(waiting.values_list("bank_id").annotate(n=Count("*")).order_by("-n", "bank_id"))
    page["backlogs"] = backlogs[:TOP]
    page["more_backlogs"] = max(0, len(backlogs) - TOP)
    page["memories"] = visible(request, ScopeRevision.objects.all()).aggregate(n=Sum("units", default=0))["n"]
    page["tiles"] += [
        tile("Facts to consolidate", sum(count for _, count in backlogs), units, state="waiting"),
        tile("Memories", page["memories"], units),
    ]
    page["charts"].append(charts.memories_stored(request))
    set_aside = visible(request, MemoryUnit.objects.set_aside()).count()
    problem(page, set_aside, "fact is set aside", "facts are set aside", page_url(units, state="set aside"))


def add_spending(request: HttpRequest, page: dict[str, Any]) -> None:
    page["today"] = utc_today()
    spent = visible(request, LLMCall.objects.today()).tokens_by_bank()
    caps = dict(
        visible(request, Bank.objects.exclude(daily_token_cap=None)).values_list("pk", "daily_token_cap")
    )
    today = tile("Tokens today", sum(spent.values()), "memory.llmcall", day=page["today"])
    shared_cap = conf.DAILY_TOKEN_CAP if page["sees_all_banks"] else 0
    page["tiles"].append(today | {"cap": shared_cap} if page["sees_all_banks"] else today)
    tokens = charts.tokens_spent(request)
    if conf.uses_llm or tokens["total"] != "0":
        page["charts"].append(tokens)
    top = sorted(spent, key=lambda bank_id: -spent[bank_id])[:TOP]
    page["spenders"] = [(bank_id, spent[bank_id], caps.get(bank_id)) for bank_id in top]
    # A call reserves its tokens first, so work stops a little short of a cap.
    if shared_cap and today["count"] >= 0.9 * shared_cap:
        page["problems"].append(
            (f"{today['count'] / shared_cap:.0%} of the token cap is spent", today["url"])
        )
    near = sum(1 for bank_id, cap in caps.items() if cap and spent.get(bank_id, 0) >= 0.9 * cap)
    problem(
        page, near, "bank is at or near its token cap", "banks are at or near their token caps", today["url"]
    )


def add_llm_failures(request: HttpRequest, page: dict[str, Any]) -> None:
    """Reflect and previews are no operations, so only the ledger knows that they fail."""
    recent = visible(request, LLMCall.objects.filter(day__gte=utc_today() - timedelta(days=1)))
    settled = recent.exclude(outcome=LLMCall.Outcome.RESERVED).order_by("-pk")
    outcomes = settled.values_list("outcome", flat=True)[:FAILED_CALLS]
    if conf.uses_llm and len(outcomes) == FAILED_CALLS and LLMCall.Outcome.OK not in outcomes:
        page["problems"].append(
            (f"The last {FAILED_CALLS} calls to the LLM failed", page_url("memory.llmcall"))
        )
