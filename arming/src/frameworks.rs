//! The servers, loggers and test runners that people use, and whether their failures get a card.

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    Covered,
    Partly,
    NotCovered,
}

pub struct Frameworks {
    pub runtime: &'static str,
    /// As manifests name them, in lower case.
    pub packages: &'static [&'static str],
    pub coverage: Coverage,
    /// What gets no card.
    pub gap: Option<&'static str>,
}

const fn covered(runtime: &'static str, packages: &'static [&'static str]) -> Frameworks {
    Frameworks { runtime, packages, coverage: Coverage::Covered, gap: None }
}

const fn partly(runtime: &'static str, packages: &'static [&'static str], gap: &'static str) -> Frameworks {
    Frameworks { runtime, packages, coverage: Coverage::Partly, gap: Some(gap) }
}

const fn not_covered(runtime: &'static str, packages: &'static [&'static str]) -> Frameworks {
    Frameworks { runtime, packages, coverage: Coverage::NotCovered, gap: None }
}

pub const FRAMEWORKS: &[Frameworks] = &[
    covered(
        "python",
        &[
            "aiohttp", "bottle", "celery", "django", "falcon", "fastapi", "flask", "ipython", "litestar",
            "loguru", "pyramid", "pytest", "quart", "starlette", "structlog", "tornado",
        ],
    ),
    covered(
        "node",
        &[
            "@hapi/hapi", "@nestjs/core", "bunyan", "express", "fastify", "hono", "jest", "koa", "mocha",
            "next", "pino", "ts-node", "winston",
        ],
    ),
    partly("node", &["vitest"], "not its vm pools"),
    not_covered("node", &["@playwright/test", "ava", "jasmine", "log4js", "tap"]),
    covered("jvm", &["junit", "junit-jupiter", "log4j-core", "logback-classic", "testng"]),
    partly(
        "jvm",
        &["spring-boot-starter-web", "spring-boot-starter-webmvc"],
        "under load, not an error that a handler answers without logging it",
    ),
    partly(
        "jvm",
        &["ktor-server-netty", "spring-boot-starter-webflux", "vertx-web"],
        "only the errors that are logged",
    ),
    covered("ruby", &["minitest", "rack", "rails", "rspec", "rspec-rails", "sinatra"]),
    not_covered("ruby", &["test-unit"]),
    covered("php", &["phpunit/phpunit"]),
    partly(
        "php",
        &["laravel/framework", "slim/slim", "symfony/framework-bundle"],
        "a 5xx, and not what Monolog logs",
    ),
    covered("native", &["tokio"]),
    partly(
        "native",
        &[
            "actix-web", "axum", "github.com/gin-gonic/gin", "github.com/go-chi/chi/v5",
            "github.com/labstack/echo/v4",
        ],
        "a panic, and not an error that a handler returns",
    ),
    not_covered("native", &["github.com/gofiber/fiber/v2"]),
];
