"""Recipes that turn a data set into a model file."""
