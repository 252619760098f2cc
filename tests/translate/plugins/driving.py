"""What the live plugin tests need beyond the driver."""

from ocmigrate.live.model import Call


def listed(server, project, status):
    """The project's own plugins in that state: by id without its hash, or else by path."""
    plugins = [p for p in server.get("/api/plugin", project) if p["source"]["type"] != "builtin"]
    chosen = [plugin for plugin in plugins if plugin["state"]["status"] == status]
    return [p["id"].rsplit(".", 1)[0] if "id" in p else p["source"].get("path") for p in chosen]


def play_titled(server, project, title, script, model):
    session = server.session(project, "build")
    server.request("PATCH", f"/api/session/{session}", {"title": title}, directory=project)
    server.request("POST", f"/api/session/{session}/prompt", {"text": script.prompt}, directory=project)
    server.finish(project, [session], model)
    return session


def results(server, project, model, *calls):
    """What the model is told about each (tool, arguments)."""
    made = [Call(*call) for call in calls]
    server.play(project, "build", model.script(*made), model)
    return [call.result for call in made]


def wait_for_tool(server, project, model, name, chosen="scripted/m"):
    """V2 tells the model of an MCP server's tools a moment after it calls the server connected."""

    def is_offered():
        script = model.script()
        server.play(project, "build", script, model, chosen)
        return name in script.requests[0].tools or name in script.requests[0].text("system", "user")

    server.wait_for(is_offered, f"the tool {name}")


def wait_for_text(server, path, text):
    server.wait_for(lambda: path.exists() and text in path.read_text(), f"{text} in {path.name}")


def run_command(server, model, project, name, text, agent="build"):
    """The last request that the command leads to, in a new session."""
    session = server.session(project, agent)
    body = {"name": name, "text": text}
    server.request("POST", f"/api/session/{session}/command", body, directory=project)
    server.finish(project, [session], model)
    return model.requests[-1]
