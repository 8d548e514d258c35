"""Guards keep a public site safe and up. They check origins, proxies, request rates and request sizes."""
