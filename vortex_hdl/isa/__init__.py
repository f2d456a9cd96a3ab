"""Encodings, CSRs and addresses: the tables that decoder, model and C headers share."""
