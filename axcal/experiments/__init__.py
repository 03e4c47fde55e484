"""Comparing an agent's runs under two conditions."""
