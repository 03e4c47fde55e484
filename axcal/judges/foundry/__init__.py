"""Azure AI Foundry's hosted evaluators as judges."""
