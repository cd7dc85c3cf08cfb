version: str
compiler: str
