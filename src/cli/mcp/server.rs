//! The protocol's side of the tools and the resource.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use goal_state::app::Error;
use goal_state::app::command::watch::Tracked;
use goal_state::app::driver::mcp::Connection;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListResourcesResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ReadResourceRequestParams, ReadResourceResponse,
    ReadResourceResult, Resource, ResourceContents, ResourceUpdatedNotificationParam, ServerCapabilities, ServerConfig,
    SubscribeRequestParams, SubscriptionFilter, UnsubscribeRequestParams,
};
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::RwLock;
use tokio::task::AbortHandle;

use super::{POLL, reply, tools};

const URI: &str = "goal://current";
const JSON: &str = "application/json";
/// Between progress notifications, which keep a client from giving up on a long check.
const HEARTBEAT: Duration = Duration::from_secs(2);

type Request = rmcp::service::RequestContext<RoleServer>;

pub struct Server {
    connection: Arc<Connection>,
    /// Shared by the calls that run on other threads.
    busy: Arc<RwLock<()>>,
    /// The task behind `resources/subscribe`.
    subscription: Mutex<Option<AbortHandle>>,
    /// The goal as it was before each `subscriptions/listen` was acknowledged, so that no later change is missed.
    acknowledged: Mutex<VecDeque<Option<Tracked>>>,
}

impl Server {
    pub fn new(connection: Connection) -> Self {
        Self {
            connection: Arc::new(connection),
            busy: Arc::default(),
            subscription: Mutex::default(),
            acknowledged: Mutex::default(),
        }
    }

    /// Waits until no call is under way, and so no check.
    pub async fn settle(&self) {
        drop(self.busy.write().await);
    }

    /// Runs a slow call on another thread, to its end even if the client stops waiting.
    async fn in_background(
        &self,
        request: &Request,
        call: impl FnOnce(&Connection) -> Result<Value, Error> + Send + 'static,
    ) -> Result<Result<Value, Error>, ErrorData> {
        let connection = Arc::clone(&self.connection);
        let busy = Arc::clone(&self.busy).read_owned().await;
        let mut call = tokio::task::spawn_blocking(move || {
            let _busy = busy;
            call(&connection)
        });
        let mut waited = Duration::ZERO;
        loop {
            if let Ok(ended) = tokio::time::timeout(HEARTBEAT, &mut call).await {
                return ended.map_err(|panic| ErrorData::internal_error(panic.to_string(), None));
            }
            waited += HEARTBEAT;
            if !request.ct.is_cancelled()
                && let Some(token) = request.meta.get_progress_token()
            {
                let _ = request.peer.notify_progress(ProgressNotificationParam::new(token, waited.as_secs_f64())).await;
            }
        }
    }

    fn replace_subscription(&self, new: Option<AbortHandle>) {
        let mut current = self.subscription.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *current, new).inspect(|old| old.abort());
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let abilities = ServerCapabilities::builder().enable_tools().enable_resources().enable_resources_subscribe();
        ServerConfig::new(abilities.build())
            .with_server_info(Implementation::new("goal-state", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Request) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(&self, call: CallToolRequestParams, request: Request) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.unwrap_or_default();
        let answer = match &*call.name {
            // Over sooner than a thread wakes.
            tools::GET => tools::get(&self.connection, arguments),
            tools::CREATE => self.in_background(&request, |connection| tools::create(connection, arguments)).await?,
            tools::UPDATE => self.in_background(&request, |connection| tools::update(connection, arguments)).await?,
            name => return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None)),
        };
        let refusal = |error| CallToolResult::structured_error(reply::failure(&error));
        Ok(answer.map_or_else(refusal, CallToolResult::structured).into())
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        let goal = Resource::new(URI, "goal").with_description("The goal of the branch that is checked out, or null");
        Ok(ListResourcesResult::with_all_items(vec![goal.with_mime_type(JSON)]))
    }

    async fn read_resource(
        &self,
        read: ReadResourceRequestParams,
        _: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        require_goal_uri(&read.uri)?;
        let goal = match self.connection.read() {
            Ok(card) => reply::goal(card),
            Err(Error::NoGoal { .. }) => Value::Null,
            Err(error) => return Err(ErrorData::internal_error(error.to_string(), Some(reply::failure(&error)))),
        };
        Ok(ReadResourceResult::new(vec![ResourceContents::text(goal.to_string(), URI).with_mime_type(JSON)]).into())
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.acknowledged.lock().ok()?.push_back(self.connection.track());
        Some(SubscriptionFilter::builder().resource_subscription(URI).build())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut known = self.acknowledged.lock().ok().and_then(|mut goals| goals.pop_front()).flatten();
        loop {
            tokio::select! {
                () = subscription.cancelled() => return Ok(()),
                // The sink refuses a resource that was not asked for.
                () = next_change(&self.connection, &mut known) => drop(subscription.sink().notify_resource_updated(URI).await),
            }
        }
    }

    /// For clients of the protocol's versions before `subscriptions/listen`.
    async fn subscribe(&self, wanted: SubscribeRequestParams, request: Request) -> Result<(), ErrorData> {
        require_goal_uri(&wanted.uri)?;
        let connection = Arc::clone(&self.connection);
        let mut known = self.connection.track();
        let peer = request.peer;
        let task = tokio::spawn(async move {
            loop {
                next_change(&connection, &mut known).await;
                let _ = peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(URI)).await;
            }
        });
        self.replace_subscription(Some(task.abort_handle()));
        Ok(())
    }

    async fn unsubscribe(&self, unwanted: UnsubscribeRequestParams, _: Request) -> Result<(), ErrorData> {
        require_goal_uri(&unwanted.uri).map(|()| self.replace_subscription(None))
    }
}

async fn next_change(connection: &Connection, known: &mut Option<Tracked>) {
    while !connection.has_changed(known) {
        tokio::time::sleep(POLL).await;
    }
}

fn require_goal_uri(uri: &str) -> Result<(), ErrorData> {
    if uri == URI { Ok(()) } else { Err(ErrorData::resource_not_found(format!("the only resource is {URI}"), None)) }
}
