//! The request that this thread is serving, from the container's own object on its stack.
//!
//! Only the container's getters are called, and never those of a wrapper that the program made.

use std::ffi::CStr;

use gb_core::context::Request;
use gb_core::settings::Limits;

use crate::Vm;
use crate::jni::Object;

const FRAMES_SEARCHED: usize = 400;
/// Each read of a local stops every thread.
const MOST_READ: usize = 8;
const HOLDERS: [&str; 4] = ["ServletRequest;", "connector/Request;", "/ServletChannel;", "/HttpExchange;"];
const SERVLET_REQUESTS: [&str; 3] =
    ["org.apache.catalina.connector.Request", "org.eclipse.jetty.", "io.undertow.servlet.spec."];
const SPRINGS_ROUTE: &str = "org.springframework.web.servlet.HandlerMapping.bestMatchingPattern";

pub fn being_served(vm: Vm) -> Option<Request> {
    let stack = vm.jvmti.stack(FRAMES_SEARCHED)?;
    let variables = stack.iter().enumerate().rev().flat_map(|(depth, frame)| {
        vm.jvmti.variables(*frame).into_iter().flatten().map(move |variable| (depth, variable))
    });
    let holders = variables.filter(|(_, it)| HOLDERS.iter().any(|holder| it.descriptor.ends_with(holder)));
    holders.take(MOST_READ).find_map(|(depth, it)| read(vm, vm.jvmti.local(depth, it.slot, b'L')?.object()?))
}

fn read(vm: Vm, holder: Object) -> Option<Request> {
    let class = vm.jvmti.class_name(vm.jni.class_of(holder))?;
    let text = |object| Some(vm.jni.string(object, Limits::MESSAGE_READ).0);
    let get = |object, getter: &CStr| text(vm.jni.call(object, getter, c"()Ljava/lang/String;")?.object()?);
    if class.starts_with("sun.net.httpserver.") {
        let target = vm.jni.call(holder, c"getRequestURI", c"()Ljava/net/URI;")?.object()?;
        return Some(Request::new(&get(holder, c"getRequestMethod")?, &get(target, c"toString")?));
    }
    SERVLET_REQUESTS.iter().any(|it| class.starts_with(it)).then_some(())?;
    let holder = match class.ends_with(".ServletChannel") {
        true => field(vm, field(vm, holder, "_servletContextRequest")?, "_servletApiRequest")?,
        false => holder,
    };
    let target = get(holder, c"getRequestURI")? + "?" + &get(holder, c"getQueryString").unwrap_or_default();
    let mut request = Request::new(&get(holder, c"getMethod")?, &target);
    let route = vm.jni.call_with_text(
        holder,
        c"getAttribute",
        c"(Ljava/lang/String;)Ljava/lang/Object;",
        SPRINGS_ROUTE,
    );
    let is_text = |object: &Object| {
        vm.jvmti.class_name(vm.jni.class_of(*object)).is_some_and(|it| it == "java.lang.String")
    };
    route.filter(is_text).and_then(text).inspect(|route| request.set_route(route));
    Some(request)
}

/// By its name alone, since its type's holds a version.
fn field(vm: Vm, object: Object, name: &str) -> Option<Object> {
    let field = vm.jvmti.fields(vm.jni.class_of(object))?.into_iter().find(|it| it.name == name)?;
    field.value_in(vm.jni, object)?.object()
}
