"""Spans of OpenTelemetry traces, as conversations."""
