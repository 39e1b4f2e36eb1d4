"""The responders' page."""
