"""The Settings page: looks, default limits, serving, sync and “Remove my data”."""
