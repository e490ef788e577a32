//! MCP's methods, the same on every transport.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams, GetPromptResponse,
    Implementation, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio_util::sync::CancellationToken;
use witmoot_runtime::{Host, Model, Reply, RunRequest};

use crate::client::Client;
use crate::documents::{self, Reader};
use crate::names::usable_name;
use crate::sampling::ClientModel;
use crate::surface::{OperationCall, ScriptCall, ToolCall, flat, in_tools, operation_of};
use crate::{BoardOptions, Options, Surface, echo, trace};

pub(crate) struct Handler {
    host: Host,
    options: Options,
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
        Self { host, options, transport, closing }
    }

    async fn run(&self, call: ScriptCall, context: &RequestContext<RoleServer>) -> Reply {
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
        let request = RunRequest {
            project: client.project,
            model,
            dialect: self.options.surface.dialect(),
            list_written: self.options.echo_thoughts,
            ..RunRequest::new(caller, call.mode, call.program)
        };
        self.for_tool(self.host.run(request), context).await.unwrap_or_else(Reply::refusal)
    }

    /// The blocks of text that the tool returns.
    async fn operate(&self, call: OperationCall, context: &RequestContext<RoleServer>) -> Result<Vec<String>, String> {
        let client = self.client(context);
        let caller = client.caller(&self.options, None)?;
        let called = self.host.call_for(client.project, caller, call.operation, call.arguments);
        let json = self.for_tool(called, context).await?.outcome.map_err(|failure| in_tools(&failure))?;
        Ok(call.presentation.blocks(&json))
    }

    async fn call_flat(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, ErrorData> {
        let (caller, project) = self.reader(context)?;
        let call = flat::call(&self.host, &caller, &request.name, request.arguments.unwrap_or_default()).await?;
        let called = self.host.call_for(project, caller, call.operation.clone(), call.arguments);
        let called = self.for_tool(called, context).await.map_err(str::to_owned);
        let outcome = called.and_then(|called| called.outcome.map_err(|failure| failure.to_string()));
        Ok(flat::present(&call.operation, outcome, self.host.limits().result))
    }

    async fn for_tool<T>(
        &self,
        run: impl Future<Output = T>,
        context: &RequestContext<RoleServer>,
    ) -> Result<T, &'static str> {
        self.unless_stopped(trace::request("tools/call", context, run), context).await
    }

    /// Dropping a run's future is what stops it.
    async fn unless_stopped<T>(
        &self,
        run: impl Future<Output = T>,
        context: &RequestContext<RoleServer>,
    ) -> Result<T, &'static str> {
        tokio::select! {
            biased;
            () = self.closing.cancelled() => Err(match self.transport {
                Transport::Stdio { .. } => "the run was stopped because stdin closed; keep it open until the reply",
                Transport::Http => "the run was stopped because the server is shutting down",
            }),
            () = context.ct.cancelled() => Err("the run was cancelled"),
            outcome = run => Ok(outcome),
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

    /// A token is shown only those whose operations it may call.
    async fn tools(&self, context: &RequestContext<RoleServer>) -> Result<Vec<Tool>, ErrorData> {
        let surface = self.options.surface;
        let mut tools = surface.tools(&self.host, &self.reader(context)?.0).await?;
        if let Some(caller) = self.client(context).proved.filter(|_| surface == Surface::Board) {
            let shown = documents::read_catalog(&self.host, &caller, Host::operation_names).await?;
            tools.retain(|tool| operation_of(&tool.name).is_some_and(|operation| shown.contains(&operation)));
        }
        Ok(tools)
    }

    fn reader(&self, context: &RequestContext<RoleServer>) -> Result<Reader, ErrorData> {
        let client = self.client(context);
        let caller = client.caller(&self.options, None).map_err(|error| ErrorData::invalid_request(error, None))?;
        Ok((caller, client.project))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools();
        let is_flat = self.options.surface == Surface::Flat;
        ServerConfig::new(if is_flat { capabilities.enable_tool_list_changed() } else { capabilities }.build())
            .with_server_info(Implementation::new("witmoot", env!("CARGO_PKG_VERSION")).with_title("Witmoot"))
            .with_instructions(self.options.surface.instructions())
    }

    /// Some clients set a level without asking whether there is a log. No message is ever sent, which meets any level.
    #[expect(deprecated, reason = "revisions before 2026-07-28 have it")]
    async fn set_level(
        &self,
        _: rmcp::model::SetLevelRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools(&context).await?))
    }

    /// Before revision 2026-07-28, only stdio has a channel for notifications.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        if let (Surface::Flat, Transport::Stdio { .. }) = (self.options.surface, &self.transport)
            && let Ok(caller) = Client::default().caller(&self.options, None)
        {
            let telling = flat::tell_changes(self.host.clone(), caller, move || {
                let peer = context.peer.clone();
                async move { peer.notify_tool_list_changed().await.is_ok() }
            });
            tokio::spawn(self.closing.clone().run_until_cancelled_owned(telling));
        }
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        (self.options.surface == Surface::Flat).then(|| SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let (request, sink) = (context.request_context(), context.sink());
        let tell = || async move { sink.notify_tool_list_changed().await.is_ok() };
        self.unless_stopped(flat::tell_changes(self.host.clone(), self.reader(request)?.0, tell), request).await.ok();
        Ok(())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Options { surface, board, .. } = &self.options;
        if *surface == Surface::Flat {
            return self.call_flat(request, &context).await.map(Into::into);
        }
        // The server's own session and repository are nothing to a token of another project.
        let is_elsewhere = |client: Client| client.proved.is_some() && client.project.is_some();
        let nowhere = BoardOptions::default();
        let board = if *surface == Surface::Board && is_elsewhere(self.client(&context)) { &nowhere } else { board };
        let reply = match surface.call(&request.name, request.arguments.unwrap_or_default(), board) {
            Some(Ok(ToolCall::Script(call))) => self.run(call, &context).await,
            Some(Ok(ToolCall::Operation(call))) => return Ok(plain_result(self.operate(call, &context).await)),
            Some(Err(bad_arguments)) if *surface == Surface::Board => return Ok(plain_result(Err(bad_arguments))),
            Some(Err(bad_arguments)) => Reply::refusal(bad_arguments),
            None => {
                let tools = self.tools(&context).await?;
                let message = unknown("tool", &request.name, tools.iter().map(|tool| &*tool.name));
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        echo::thoughts(&reply.written);
        // Text alone: given structured content too, clients disagree on which of the two the model sees.
        let content = vec![ContentBlock::text(reply.to_json())];
        Ok(if reply.error.is_some() { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        documents::list_prompts(&self.host, &self.reader(&context)?.0).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let name = self.options.surface.native_name(&request.name);
        let prompt = documents::prompt(&self.host, self.reader(&context)?, name, request.arguments);
        Ok(trace::request("prompts/get", &context, prompt).await?.into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        documents::list_resources(&self.host, &self.reader(&context)?.0).await
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        documents::list_templates(&self.host, &self.reader(&context)?.0).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let native_uri = self.options.surface.native_name(&request.uri);
        let resource = documents::resource(&self.host, self.reader(&context)?, native_uri, &request.uri);
        Ok(trace::request("resources/read", &context, resource).await?.into())
    }
}

fn plain_result(outcome: Result<Vec<String>, String>) -> CallToolResponse {
    match outcome {
        Ok(blocks) => CallToolResult::success(blocks.into_iter().map(ContentBlock::text).collect()).into(),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(error)]).into(),
    }
}

pub(crate) fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 40;
    let known: Vec<&str> = known.take(MAX_LISTED).collect();
    if known.is_empty() {
        return format!("there is no {kind} `{name:.200}`, nor any other");
    }
    format!("there is no {kind} `{name:.200}`; try one of: {}", known.join(", "))
}
