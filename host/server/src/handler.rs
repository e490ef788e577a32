//! MCP's methods, the same on every transport.

use std::collections::BTreeMap;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    Prompt, PromptArgument, PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    Resource, ResourceContents, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Host, Model, Reply, RunRequest};

use crate::Options;
use crate::client::{Client, usable_name};
use crate::sampling::ClientModel;
use crate::surface::{Surface, ToolCall};

pub(crate) struct Handler {
    host: Host,
    options: Options,
    surface: Surface,
    transport: Transport,
    /// Stops every run.
    closing: CancellationToken,
}

pub(crate) enum Transport {
    /// One client for the life of the process.
    Stdio { label: String },
    /// Each request carries its [`Client`] as an extension.
    Http,
}

impl Handler {
    pub(crate) fn new(host: Host, options: Options, transport: Transport, closing: CancellationToken) -> Self {
        Self { host, options, surface: Surface::Code, transport, closing }
    }

    async fn run(&self, call: ToolCall, context: &RequestContext<RoleServer>) -> Reply {
        let client = self.client(context);
        let caller = match client.caller(&self.options, call.context.as_deref()) {
            Ok(caller) => caller,
            Err(error) => return Reply::refusal(error),
        };
        let model = match self.transport {
            Transport::Stdio { .. } => ClientModel::offered_by(&context.peer),
            Transport::Http => None,
        };
        let model = model.map(|model| Arc::new(model) as Arc<dyn Model>);
        let request = RunRequest { caller, project: client.project, mode: call.mode, program: call.program, model };
        // Dropping the run's future is what stops it.
        tokio::select! {
            biased;
            () = self.closing.cancelled() => Reply::refusal(match self.transport {
                Transport::Stdio { .. } => "the run was stopped because stdin closed; keep it open until the reply",
                Transport::Http => "the run was stopped because the server is shutting down",
            }),
            () = context.ct.cancelled() => Reply::refusal("the run was cancelled"),
            reply = self.host.run(request) => reply,
        }
    }

    fn client(&self, context: &RequestContext<RoleServer>) -> Client {
        let mut client = match &self.transport {
            Transport::Stdio { label } => Client {
                name: context.peer.peer_info().and_then(|handshake| usable_name(&handshake.client_info.name)),
                label: Some(label.clone()),
                ..Client::default()
            },
            Transport::Http => {
                let request = context.extensions.get::<http::request::Parts>();
                request.and_then(|request| request.extensions.get::<Client>()).cloned().unwrap_or_default()
            }
        };
        // From revision 2026-07-28 on, the name comes with each request.
        if let Some(named) = context.meta.client_info() {
            client.name = usable_name(&named.name);
        }
        client
    }

    /// Reading the catalog may read plugins' files, which a thread that serves requests must not wait for.
    async fn read_catalog<T: Send + 'static>(&self, read: fn(&Host) -> T) -> Result<T, ErrorData> {
        let host = self.host.clone();
        let outcome = tokio::task::spawn_blocking(move || read(&host)).await;
        outcome.map_err(|error| ErrorData::internal_error(format!("cannot read the catalog: {error}"), None))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools().build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("witmoot", env!("CARGO_PKG_VERSION")).with_title("Witmoot"))
            .with_instructions(self.surface.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.surface.tools(self.host.limits())))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let reply = match self.surface.call(&request.name, request.arguments.unwrap_or_default()) {
            Some(Ok(call)) => self.run(call, &context).await,
            Some(Err(bad_arguments)) => Reply::refusal(bad_arguments),
            None => {
                let tools = self.surface.tools(self.host.limits());
                let message = unknown("tool", &request.name, tools.iter().map(|tool| &*tool.name));
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        // Text alone: given structured content too, clients disagree on which of the two the model sees.
        let content = vec![ContentBlock::text(reply.to_json())];
        Ok(if reply.error.is_some() { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self.read_catalog(Host::prompts).await?.into_iter().map(|prompt| {
            let arguments = prompt.arguments.iter().map(|argument| {
                PromptArgument::new(&argument.name)
                    .with_description(&argument.description)
                    .with_required(argument.required)
            });
            Prompt::new(&prompt.name, Some(&prompt.description), Some(arguments.collect()))
        });
        Ok(ListPromptsResult::with_all_items(prompts.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompts = self.read_catalog(Host::prompts).await?;
        let Some(prompt) = prompts.iter().find(|prompt| prompt.name == request.name) else {
            let message = unknown("prompt", &request.name, prompts.iter().map(|prompt| &*prompt.name));
            return Err(ErrorData::invalid_params(message, None));
        };
        let values: BTreeMap<String, String> = (request.arguments.into_iter().flatten())
            .filter_map(|(name, value)| match value {
                Value::Null => None,
                Value::String(text) => Some((name, text)),
                other => Some((name, other.to_string())),
            })
            .collect();
        let text = prompt.render(&values).map_err(|error| ErrorData::invalid_params(error, None))?;
        let messages = vec![PromptMessage::new_text(Role::User, text)];
        Ok(GetPromptResult::new(messages).with_description(&prompt.description).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = self.read_catalog(Host::resources).await?.into_iter().map(|resource| {
            Resource::new(resource.uri, resource.name)
                .with_description(resource.description)
                .with_mime_type(resource.mime_type)
        });
        Ok(ListResourcesResult::with_all_items(resources.collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let resources = self.read_catalog(Host::resources).await?;
        let Some(resource) = resources.iter().find(|resource| resource.uri == request.uri) else {
            let message = unknown("resource", &request.uri, resources.iter().map(|resource| &*resource.uri));
            return Err(ErrorData::resource_not_found(message, Some(serde_json::json!({ "uri": request.uri }))));
        };
        let contents = ResourceContents::text(&resource.text, &resource.uri).with_mime_type(&resource.mime_type);
        Ok(ReadResourceResult::new(vec![contents]).into())
    }
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 20;
    let known: Vec<&str> = known.take(MAX_LISTED).collect();
    if known.is_empty() {
        return format!("there is no {kind} `{name:.200}`, nor any other");
    }
    format!("there is no {kind} `{name:.200}`; try one of: {}", known.join(", "))
}
