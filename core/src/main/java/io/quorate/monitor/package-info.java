/**
 * What an operator watches: meters, probes for health, and the status page. It reads what the node publishes, and
 * nothing in it reaches back. Depends on node, host, storage and the web server.
 */
@NullMarked
package io.quorate.monitor;

import org.jspecify.annotations.NullMarked;
