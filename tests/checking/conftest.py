import pytest
import yaml


@pytest.fixture
def contract(site):
    """Writes a contract whose one object has these properties and rules."""

    def write(*properties, rules=(), name="things", others=(), **top):
        schema = [{"name": name, "properties": list(properties), "quality": list(rules)}, *others]
        head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": name, "version": "1.0.0", "status": "active"}
        return site.write(f"{name}.odcs.yaml", yaml.safe_dump(head | {"schema": schema} | top, sort_keys=False))

    return write
