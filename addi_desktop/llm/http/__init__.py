"""HTTP to providers: connections, proxies, certificates and time-outs."""
