"""Measuring the product."""
