//go:build gin

package main

import (
	"net/http"

	"github.com/gin-gonic/gin"
)

func init() {
	routers["gin"] = func() http.Handler {
		gin.SetMode(gin.ReleaseMode)
		router := gin.New()
		router.Use(gin.Recovery()).GET("/:path", gin.WrapF(order))
		return router
	}
}
