import "@fontsource-variable/inter";
import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { followAppearance } from "./shell/appearance";
import { followChanges, queryClient } from "./shell/queries";
import { followZoom } from "./shell/zoom";

// Otherwise the font is fetched only once there is text, which is then laid out again.
void document.fonts.load('1em "Inter Variable"');
followAppearance();
followZoom();
await followChanges();

createRoot(document.getElementById("root") ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <Tooltip.Provider delayDuration={500}>
        <App />
      </Tooltip.Provider>
    </QueryClientProvider>
  </StrictMode>,
);
