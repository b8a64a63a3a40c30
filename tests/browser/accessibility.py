from axe_playwright_python.sync_playwright import Axe


def serious_faults(page):
    violations = Axe().run(page).response["violations"]
    serious = (fault for fault in violations if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in serious]
