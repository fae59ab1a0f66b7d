"""`cmtb serve`."""

import cmtb_plugin
from cmtb_plugin.cli.devices import add_device, keep_few_kernels
from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, say
from cmtb_plugin.errors import check_range


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "serve", serve)
    parser.add_argument(
        "models", type=InputFile, nargs="+", metavar="MODEL", help="the first is the default one"
    )
    parser.add_argument(
        "--host", default="127.0.0.1", help="default: 127.0.0.1, which only this computer can reach"
    )
    parser.add_argument("--port", type=int, default=8001, help="0 takes a free one; default: 8001")
    parser.add_argument(
        "--max-request", type=int, default=1_024, metavar="KB", help="default: 1024"
    )
    parser.add_argument(
        "--allow-origin",
        action="append",
        default=[],
        metavar="ORIGIN",
        help="a web site whose scripts may read the answers, or * for all; repeatable",
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name for this computer, such as a proxy passes on; repeatable",
    )
    parser.add_argument("--lang", metavar="XX", help="default: each model's target language")
    parser.add_argument(
        "--probabilities", action="store_true", help="add the model's doubt, as `cmtb parse` does"
    )
    add_device(parser)


def serve(options: Options) -> None:
    """Serve models by UDPipe's REST protocol, with a page that draws trees."""
    from cmtb_plugin.serving.connections import address_of, is_local, listen, web_server
    from cmtb_plugin.serving.served_models import Models
    from cmtb_plugin.serving.server import create_app

    check_range("--port", options.port, 0, 65_535)
    check_range("--max-request", options.max_request, 1)
    limit = options.max_request * 1_024
    keep_few_kernels()
    # A port that is taken shows before the models take their time to load.
    with listen(options.host, options.port) as listener:
        models = Models(
            (path, cmtb_plugin.load_parser(path, options.lang, options.probabilities))
            for path in options.models
        )
        # A server that is open to the network cannot know all the names that it has there.
        is_checked = is_local(listener) or options.allow_host
        hosts = [options.host, *options.allow_host] if is_checked else None
        app = create_app(models, limit, options.allow_origin, hosts)
        say(f"Serving {', '.join(models.names)} at {address_of(listener)} (Ctrl-C stops it).")
        web_server(app).run([listener])
