package io.quorate.execution;

import io.quorate.Query;
import java.time.Instant;

/** A query, as the service sees it. */
record Question(byte[] payload, String caller, Instant time, int serviceVersion) implements Query {}
