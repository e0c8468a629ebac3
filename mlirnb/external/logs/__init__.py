"""Logs of IR dumps. Opening one only cuts up its text; what is looked at later gets parsed."""
