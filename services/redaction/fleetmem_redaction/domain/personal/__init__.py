"""Finds personal data. Each detector takes a text and the name of the field that holds it, if any.

A checksum passes one number in ten, so a number also needs a telling layout, or a word that says what it is.
"""
