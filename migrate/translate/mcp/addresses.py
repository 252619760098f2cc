"""V1 fell back to SSE, and V2 does not. A known server gets its other address."""

from ...findings import FindingData
from ..job import Job


def translate(job: Job) -> None:
    if job.options.keep_v1:
        return  # V1 has to go on calling the address that it had.
    for draft in job.own("config"):
        for server in draft.root.members_at("mcp", "servers"):
            url = server.node.get("url")
            if url is None or not str(url.value).endswith("/sse"):
                continue
            from ...opencode.translator.servers import streamable_addresses  # Few set-ups need the table.

            if address := streamable_addresses().get(url.value):
                detail = f"{server.key} is now called at {address}, since V2 has no SSE transport."
                job.report("mcp-address-updated", draft, url, detail, data=FindingData(server.key))
                url.assign(address)
