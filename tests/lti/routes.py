"""What edx-platform would put around the library: courses, their members and their links. And controls for tests.

Keys, tokens, line items, scores and memberships are served by the library's own views. Open edX differs in that:
- it has a list of line items for each link, where this has one for each context, as other platforms do;
- it ignores the `lineItem` of a Deep Linking response, and never sends a `sourcedid`;
- its links and contexts have ids like `block-v1:...` and `course-v1:...`, where tests choose their own;
- it gives members in pages only if the tool asks.
"""

import json
import uuid
from urllib.parse import parse_qs, urlsplit

from django.conf import settings
from django.http import HttpResponse, HttpResponseRedirect, JsonResponse
from django.urls import include, path
from django.utils.html import format_html
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from jwt import PyJWTError
from lti_consumer import utils
from lti_consumer.data import Lti1p3LaunchData
from lti_consumer.lti_1p3.constants import LTI_1P3_CONTEXT_TYPE
from lti_consumer.lti_1p3.exceptions import Lti1p3Exception
from lti_consumer.lti_1p3.extensions.rest_framework import serializers
from lti_consumer.lti_1p3.extensions.rest_framework.constants import (
    LTI_DL_CONTENT_TYPE_SERIALIZER_MAP,
)
from lti_consumer.models import (
    Lti1p3Passport,
    LtiAgsLineItem,
    LtiAgsScore,
    LtiConfiguration,
)
from lti_consumer.plugin import compat, views
from opaque_keys.edx.locator import CourseLocator
from open_edx import spoil
from rest_framework.exceptions import ValidationError
from rest_framework.routers import SimpleRouter

LAUNCH_URL = f"{settings.TOOL_URL}/lti/launch"
LAUNCH_PAGE = """<!DOCTYPE html><title>Launch</title>
<form method="post" action="{}">
<input type="hidden" name="id_token" value="{}">
<input type="hidden" name="state" value="{}">
</form>
<script>document.forms[0].submit()</script>"""

launches: dict[str, dict] = {}  # The query of each /start, by its lti_message_hint.
links: dict[str, dict] = {}  # What Deep Linking has made, by id.
rosters: dict[str, dict[str, dict]] = {}  # By context, then by user.
refused: list[str] = []
switches = {"fail_scores": False}


def register_tool() -> dict:
    """Makes the client id and the signing key, which all contexts share, and returns what the tool must be told."""
    passport = Lti1p3Passport.objects.create(lti_1p3_tool_keyset_url=f"{settings.TOOL_URL}/lti/jwks")
    # The library serves no keys until the tool is in some course.
    consumer = configuration_of("unused").get_lti_consumer()
    return {
        "address": settings.LMS_ROOT_URL,
        "issuer": consumer.iss,
        "client_id": consumer.client_id,
        "deployment_id": consumer.deployment_id,
        "login_url": utils.get_lms_lti_launch_link(),
        "token_url": utils.get_lms_lti_access_token_link(passport.passport_id),
        "keys_url": utils.get_lms_lti_keyset_link(passport.passport_id),
    }


def configuration_of(context: str) -> LtiConfiguration:
    """The library's record of the tool in one context. It is made on first use."""
    # A course key allows few characters, so the context goes into it in hexadecimal.
    course = CourseLocator("Tests", context.encode().hex(), "run")
    fields = {
        "version": LtiConfiguration.LTI_1P3,
        "config_store": LtiConfiguration.CONFIG_ON_DB,
        "lti_1p3_passport": Lti1p3Passport.objects.get(),
        "lti_1p3_oidc_url": f"{settings.TOOL_URL}/lti/login",
        "lti_1p3_launch_url": LAUNCH_URL,
        "lti_advantage_enable_nrps": True,
        "lti_advantage_deep_linking_enabled": True,
        "lti_advantage_deep_linking_launch_url": LAUNCH_URL,
        "lti_advantage_ags_mode": LtiConfiguration.LTI_ADVANTAGE_AGS_PROGRAMMATIC,
    }
    return LtiConfiguration.objects.get_or_create(fields, location=course.make_usage_key("lti_consumer", "tool"))[0]


def context_of(course: CourseLocator) -> str:
    return bytes.fromhex(course.course).decode()


@require_GET
def start(request):
    """Does what a click on the tool's link in a course would."""
    query = {"role": "student", "link": "plain-link", **request.GET.dict()}
    configuration = configuration_of(query["context"])
    member = {key: query[key] for key in ("user", "name", "email", "role") if key in query}
    rosters.setdefault(query["context"], {})[query["user"]] = member
    launch_data = Lti1p3LaunchData(
        # The hint is a hash of this id and the link's. A new id keeps one user's launches apart.
        user_id=uuid.uuid4().hex,
        external_user_id=query["user"],
        user_role=query["role"],
        config_id=configuration.config_id,
        resource_link_id=query["link"],
        message_type="LtiDeepLinkingRequest" if query.get("deep") else "LtiResourceLinkRequest",
    )
    url = configuration.get_lti_consumer().prepare_preflight_url(launch_data)
    hint = parse_qs(urlsplit(url).query)["lti_message_hint"][0]
    launches[hint] = query
    if query.get("framed"):
        frame = '<!DOCTYPE html><title>Course</title><iframe src="{}" width="1000" height="700"></iframe>'
        return HttpResponse(format_html(frame, url))
    return HttpResponseRedirect(url)


@require_http_methods(["GET", "POST"])
def authorise(request):
    """Answers the tool's OpenID Connect request with a form that posts the id_token to it."""
    preflight = (request.POST if request.method == "POST" else request.GET).dict()
    query = launches.get(preflight.get("lti_message_hint"))
    if not query or not preflight.get("login_hint"):
        return HttpResponse("The login_hint or the lti_message_hint is missing or unknown.", status=400)
    if query.get("deep") and query["role"] not in ("staff", "instructor"):
        return HttpResponse("Deep Linking is for staff and instructors.", status=403)
    consumer = consumer_for(query)
    try:
        launch = consumer.generate_launch_request(preflight)
    except Lti1p3Exception as error:
        return HttpResponse(str(error), status=400)
    if query.get("fault"):
        launch["id_token"] = spoil(launch["id_token"], query["fault"], consumer.key_handler.key.key)
    return HttpResponse(format_html(LAUNCH_PAGE, preflight["redirect_uri"], launch["id_token"], launch["state"]))


def consumer_for(query: dict):
    """Tells the library who launches what."""
    context = query["context"]
    configuration = configuration_of(context)
    link = links.get(query["link"], {})
    consumer = configuration.get_lti_consumer()
    consumer.set_user_data(query["user"], query["role"], query.get("name"), query.get("email"))
    consumer.set_context_claim(context, [LTI_1P3_CONTEXT_TYPE.course_offering], query.get("title"), context)
    consumer.set_resource_link_claim(query["link"])
    consumer.set_launch_presentation_claim("iframe")
    consumer.set_dl_content_launch_parameters(link.get("url"), link.get("custom"))
    line_items_url = utils.get_lti_ags_lineitems_url(configuration.id)
    consumer.enable_ags(line_items_url, link.get("line_item"), allow_programmatic_grade_interaction=True)
    if query.get("sourcedid"):
        lis = {"person_sourcedid": query["sourcedid"]}
        consumer.set_extra_claim({"https://purl.imsglobal.org/spec/lti/claim/lis": lis})
    return consumer


@require_POST
def return_from_deep_linking(request, lti_config_id: int):
    configuration = LtiConfiguration.objects.get(id=lti_config_id)
    try:
        items = configuration.get_lti_consumer().check_and_decode_deep_linking_token(request.POST.get("JWT"))
        for item in items:
            LTI_DL_CONTENT_TYPE_SERIALIZER_MAP[item["type"]](data=item).is_valid(raise_exception=True)
    except (Lti1p3Exception, PyJWTError, ValidationError) as error:
        return HttpResponse(repr(error), content_type="text/plain", status=400)
    resource_links = [item for item in items if item["type"] == "ltiResourceLink"]
    for item in resource_links:
        keep_link(configuration, item)
    return HttpResponse(f"<!DOCTYPE html><title>Linked</title><p>Linked {len(resource_links)}</p>")


def keep_link(configuration: LtiConfiguration, item: dict) -> None:
    link_id = f"link-{len(links) + 1}"
    links[link_id] = {**item, "id": link_id, "context": context_of(configuration.location.course_key)}
    if "lineItem" not in item:
        return
    wanted = item["lineItem"]
    line_item = LtiAgsLineItem.objects.create(
        lti_configuration=configuration,
        resource_link_id=LinkField().to_internal_value(link_id),
        resource_id=wanted.get("resourceId", ""),
        label=wanted.get("label", item.get("title", "")),
        score_maximum=wanted.get("scoreMaximum", 1),
        tag=wanted.get("tag", ""),
    )
    links[link_id]["line_item"] = url_of(line_item)


def url_of(line_item: LtiAgsLineItem) -> str:
    return utils.get_lti_ags_lineitems_url(line_item.lti_configuration_id, line_item.id)


class LinkField(serializers.UsageKeyField):
    """Keeps a plain id such as link-1 inside the usage key that the library's table demands."""

    def to_internal_value(self, data):
        return super().to_internal_value(f"block-v1:Tests+links+run+type@lti_consumer+block@{data}")

    def to_representation(self, value):
        return value.block_id


class LineItemSerializer(serializers.LtiAgsLineItemSerializer):
    resourceLinkId = LinkField(required=False, source="resource_link_id")


class LineItems(views.LtiAgsLineItemViewset):
    serializer_class = LineItemSerializer

    def list(self, request, **kwargs):
        if link := request.GET.get("resource_link_id"):
            set_parameter(request, "resource_link_id", str(LinkField().to_internal_value(link)))
        return super().list(request, **kwargs)


class Memberships(views.LtiNrpsContextMembershipViewSet):
    def list(self, request, **kwargs):
        # Small pages make the tool follow `Link` headers.
        set_parameter(request, "limit", "2")
        response = super().list(request, **kwargs)
        response.data["context"]["id"] = context_of(request.lti_configuration.location.course_key)
        return response

    def get_serializer_class(self):
        """As in a course that shares names and addresses."""
        return serializers.LtiNrpsContextMembershipPIISerializer

    def attach_external_user_ids(self, data):
        for user, member in data.items():
            member["external_id"] = user


def set_parameter(request, name: str, value: str) -> None:
    query = request.GET.copy()
    query[name] = value
    request._request.GET = query


def members_of(course: CourseLocator) -> dict:
    roster = rosters.get(context_of(course), {})
    return {user: {**member, "id": user, "roles": [member["role"]]} for user, member in roster.items()}


# The library would ask edx-platform for these two.
compat.get_course_members = members_of
compat.merge_course_forum_roles = lambda course, members: members


def note_refusals(answer):
    """Middleware that keeps each refusal for /state, and plays the outage that /control can ask for."""

    def middleware(request):
        if switches["fail_scores"] and request.path.endswith("/scores"):
            return HttpResponse("The gradebook is down.", status=503)
        response = answer(request)
        # A browser asks for an icon by itself, which is no fault of the tool.
        if response.status_code >= 400 and request.path != "/favicon.ico":
            refused.append(f"{request.method} {request.get_full_path()}: {response.status_code} {response.text}")
        return response

    return middleware


@require_GET
def state(request):
    line_items = [
        {**LineItemSerializer(item).data, "id": url_of(item), "context": context_of(item.lti_configuration.location)}
        for item in LtiAgsLineItem.objects.order_by("id")
    ]
    scores = [
        {"line_item": url_of(score.line_item), **serializers.LtiAgsScoreSerializer(score).data}
        for score in LtiAgsScore.objects.order_by("line_item", "user_id")
    ]
    return JsonResponse({"links": list(links.values()), "line_items": line_items, "scores": scores, "refused": refused})


@require_POST
def control(request):
    orders = json.loads(request.body)
    if "fail_scores" in orders:
        switches["fail_scores"] = orders["fail_scores"]
    for context, members in orders.get("members", {}).items():
        rosters[context] = {member["user"]: member for member in members}
    if orders.get("rotate_key"):
        # The library makes a new key, with a new kid, when it finds none.
        Lti1p3Passport.objects.update(lti_1p3_internal_private_key="")
    return JsonResponse({})


services = SimpleRouter(trailing_slash=False)
services.register("lti-ags", LineItems, basename="line-items")
services.register("memberships", Memberships, basename="memberships")

# The paths are Open edX's. The first match wins, so the library gets whatever is not adapted here.
urlpatterns = [
    path("start", start),
    path("state", state),
    path("control", control),
    path("api/lti_consumer/v1/launch/", authorise),
    path("api/lti_consumer/v1/lti/<int:lti_config_id>/lti-dl/response", return_from_deep_linking),
    path("api/lti_consumer/v1/lti/<int:lti_config_id>/", include(services.urls)),
    path("api/", include("lti_consumer.plugin.urls")),
]
