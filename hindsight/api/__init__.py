"""Hindsight's HTTP protocol. A project mounts it with `include("hindsight.api.urls")`."""
