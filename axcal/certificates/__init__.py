"""The life of a certificate, from issue to withdrawal."""
