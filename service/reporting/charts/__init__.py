"""Answers as Vega-Lite charts. Users' text appears only in data and titles, never in an expression."""
