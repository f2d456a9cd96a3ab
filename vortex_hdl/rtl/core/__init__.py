"""The pipeline's control: fetch, issue, registers and divergence."""
