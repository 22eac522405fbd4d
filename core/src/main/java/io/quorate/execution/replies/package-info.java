/**
 * What a replica's execution sends to clients: results, answers to unordered reads, and answers to direct calls. Start
 * with {@code ClientResponder}. Nothing here is replicated state. It reads {@code execution.state} and sends through
 * {@code host}, and does not depend on {@code execution.recovery}.
 */
@NullMarked
package io.quorate.execution.replies;

import org.jspecify.annotations.NullMarked;
