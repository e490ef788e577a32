import "./styles/theme.css";
import "./styles/base.css";
import "./ui/ui.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { inProject } from "./api/http";
import { reads } from "./api/reads";
import { language } from "./language";
import { App } from "./shell/App";
import { takeTokenFromLink } from "./shell/token";
import { applyTheme } from "./shell/theme";
import { preload } from "./shell/views";

takeTokenFromLink();
addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
applyTheme();
preload(location.pathname);

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={reads}>
      <Router hrefs={inProject} aroundNav={(navigate, to, options) => navigate(inProject(to), options)}>
        <App />
      </Router>
    </QueryClientProvider>
  </StrictMode>,
);
