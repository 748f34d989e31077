"""Tiny ONNX models, written without the onnx package. The numbers of the fields are those of onnx.proto."""

FLOAT = 1


def varint(number):
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def field(number, content):
    """One field of a Protobuf message: an integer, a string or another message."""
    if isinstance(content, int):
        return varint(number << 3) + varint(content)
    data = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(data)) + data


def repeated(number, items):
    return b"".join(field(number, item) for item in items)


def node(op, inputs, output, domain=""):
    return repeated(1, inputs) + field(2, output) + field(4, op) + (field(7, domain) if domain else b"")


def untyped(name):
    """The declaration of an input or an output, with its name alone."""
    return field(1, name)


def scalar(name):
    """The declaration of an input or an output that is one float."""
    tensor_type = field(1, FLOAT) + field(2, b"")
    return field(1, name) + field(2, field(1, tensor_type))


def opset(version, domain=""):
    return (field(1, domain) if domain else b"") + field(2, version)


def function(name, domain, input, output, nodes, opsets):
    signature = field(1, name) + field(4, input) + field(5, output) + field(10, domain)
    return signature + repeated(7, nodes) + repeated(9, opsets)


def model(nodes, *, outputs, inputs=(), weights=(), opsets=(), functions=()):
    """A file of IR version 8. It imports opset 17, and then `opsets`."""
    graph = repeated(1, nodes) + field(2, "g") + repeated(5, weights) + repeated(11, inputs) + repeated(12, outputs)
    return field(1, 8) + field(7, graph) + repeated(8, [opset(17), *opsets]) + repeated(25, functions)
