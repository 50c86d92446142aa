"""The product, as plain functions over tables."""
