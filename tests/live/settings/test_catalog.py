"""The built-in providers of mappings/providers.toml, against the catalog that real V1 ships."""

import re

import pytest
from ocmigrate.opencode.providers import catalog_packages, provider_facts
from ocmigrate.opencode.translator.stock import catalog_facts

from scripts.real import releases
from scripts.record_stock import MAPPINGS, catalog_table, keys_table
from tests.live.settings.test_settings import as_git_project


@pytest.fixture(scope="module")
def models_of(v1, tmp_path_factory):
    project = as_git_project(tmp_path_factory.mktemp("catalog"), {"opencode.json": {}})
    return {provider["id"]: provider["models"] for provider in v1.get("/provider", project)["all"]}


def test_the_catalog_has_each_provider_of_v1(models_of):
    assert len(models_of) > 200
    assert models_of.keys() - catalog_packages().keys() == {"scripted"}


def test_a_provider_with_one_package_has_it_for_every_text_model(models_of):
    deviating = []
    for name, models in models_of.items():
        package = catalog_packages().get(name, "other")
        for key, model in models.items():
            # An agent cannot use a model for speech.
            if model["capabilities"]["output"]["text"] and package not in ("other", model["api"]["npm"]):
                deviating.append(f"{name}/{key}")
    assert deviating == []


def test_a_gateway_chooses_the_package_by_the_model(models_of):
    gateways = provider_facts().gateways
    for name in gateways.providers:
        assert models_of[name]
        for key, model in models_of[name].items():
            matching = [package for pattern, package in gateways.packages.items() if re.search(pattern, key)]
            assert matching[0] in ("other", model["api"]["npm"]), key


@pytest.fixture(scope="module")
def offered_by_v2(v2, tmp_path_factory):
    names = ("anthropic", "github-copilot", "google", "openai")
    providers = {name: {"settings": {"apiKey": "unused"}} for name in names}
    project = as_git_project(tmp_path_factory.mktemp("variants"), {"opencode.json": {"providers": providers}})
    yield v2.get("/api/model", project)
    v2.forget(project)


def test_v2_has_each_variant_that_counts_as_sure(offered_by_v2):
    sure = {}
    for model in offered_by_v2:
        if model.get("type", "chat") != "chat":
            continue
        for variant in provider_facts().generated_variants:
            ref = f"{model['providerID']}/{model['id']}#{variant}"
            if re.search(provider_facts().sure_variants, ref):
                sure[ref] = variant in [other["id"] for other in model["variants"]]
    assert len(sure) > 100
    assert [ref for ref, exists in sure.items() if not exists] == []


@pytest.fixture(scope="module")
def recorded_anew(opencode):
    for version in (releases.V1, *releases.V2):
        opencode(version)
    versions = catalog_facts().other_temperature
    return {"catalog": "".join(catalog_table(versions)), "default_keys": "".join(keys_table())}


def test_the_recorded_tables_are_current(recorded_anew):
    for name, text in recorded_anew.items():
        assert text == (MAPPINGS / f"{name}.toml").read_text("utf-8")
