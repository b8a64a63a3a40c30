"""Serves the timeline of a student's run on loopback. Each reload grades the file as it is then."""

import json
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from django.conf import settings
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.i18n import JavaScriptCatalog

from lab.grader.findings import Mistake
from lab.grader.grades import Grade, grade_file
from lab.grader.report import shown_run, verdict
from lab.grader.steps import STEP_OF, STEPS, scenario_for, title_of
from lab.grader.wording import Wording
from lab.grader.worker import ROOT

PAGE_LANGUAGES = {"en": "en", "zh": "zh-hans"}


def serve(file: Path, wording: Wording, scenario: str | None) -> None:
    """Returns after Ctrl+C. It has its own settings, because the lab needs no database and no data folder."""
    settings.configure(
        LAB_FILE=file,
        LAB_WORDING=wording,
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF=__name__,
        INSTALLED_APPS=["django.contrib.staticfiles"],
        MIDDLEWARE=[
            "django.middleware.common.CommonMiddleware",
            "specdemo.serving.policy.ContentSecurityPolicy",
            "whitenoise.middleware.WhiteNoiseMiddleware",
        ],
        TEMPLATES=[
            {"BACKEND": "django.template.backends.django.DjangoTemplates", "DIRS": [ROOT / "templates"]}
        ],
        LANGUAGE_CODE=PAGE_LANGUAGES[wording.language],
        LOCALE_PATHS=[ROOT / "specdemo" / "locale"],
        STATIC_URL="/static/",
        STATICFILES_DIRS=[ROOT / "static"],
        WHITENOISE_USE_FINDERS=True,
        LOGGING_CONFIG=None,
    )
    with ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler) as server, suppress(KeyboardInterrupt):
        server.set_app(get_wsgi_application())
        url = f"http://127.0.0.1:{server.server_port}/{f'?scenario={scenario}' if scenario else ''}"
        print(wording.say("serving", url=url), flush=True)
        Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()


@never_cache
def page(request: HttpRequest) -> HttpResponse:
    file, wording = settings.LAB_FILE, settings.LAB_WORDING
    try:
        context = _context(grade_file(file), wording, request.GET.get("scenario"))
    except Mistake as mistake:
        context = {"verdict": {"message": wording.finding(mistake.finding)}}
    return render(
        request, "lab/page.html", {**context, "file": file.name, "language": settings.LANGUAGE_CODE}
    )


def _context(grade: Grade, wording: Wording, scenario: str | None) -> dict[str, Any]:
    run = shown_run(grade, wording.language, scenario)
    captions = [
        {"atMs": ms, "isBug": is_bug, "lines": [list(map(vars, line)) for line in lines]}
        for ms, lines, is_bug in wording.captions(run)
    ]
    steps = [
        {
            "title": wording.step(step),
            "passed": step.number in grade.passed_steps,
            "scenarios": [
                {"name": name, "title": title_of(name, wording.language), "passed": grade.passes(name)}
                for name in step.scenarios
            ],
        }
        for step in STEPS
    ]
    title = title_of(run.scenario, wording.language)
    user = scenario_for(run.scenario, run.language, grade.source).user
    return {
        "score": wording.say("score", passed=len(grade.passed_steps), steps=len(STEPS)),
        "steps": steps,
        "run": run,
        "heading": f"{wording.step(STEP_OF[run.scenario])} · {title}",
        "verdict": verdict(grade, run, wording),
        "playable": {"label": title, "entries": run.entries, "steps": captions},
        "said": json.dumps([[said.text for said in user]]),
    }


urlpatterns = [path("", page), path("catalogue.js", JavaScriptCatalog.as_view(), name="catalogue")]
