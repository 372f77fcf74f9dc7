"""Checking a document against the JSON Schema: quickly, and in detail only if it fails."""

import json
import os
from functools import cache
from typing import Any

import jsonschema_rs

from opspec.paths import bundled
from opspec.spec.document import Node


@cache
def _schema() -> dict[str, Any]:
    with open(os.path.join(bundled("schemas"), "opspec.schema.json"), "rb") as file:
        schema: dict[str, Any] = json.load(file)
    return schema


@cache
def _quick_validator() -> jsonschema_rs.Draft7Validator:
    return jsonschema_rs.Draft7Validator(_schema())


def check_schema(root: Node) -> None:
    """Report and reject each node that the schema refuses."""
    # The quick validator would see inf and NaN as null.
    if root.document.has_numbers_beyond_json or not _quick_validator().is_valid(root.value):
        from opspec.spec.schema_errors import report_errors

        report_errors(root, _schema())
