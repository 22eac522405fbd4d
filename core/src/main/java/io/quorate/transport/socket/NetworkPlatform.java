package io.quorate.transport.socket;

import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.OpenSsl;
import java.net.InetAddress;
import java.net.UnknownHostException;

/**
 * The transport's choices for this machine: which socket and TLS implementations it uses, how many threads, and how it
 * resolves names. Tests construct their own to cover each implementation.
 *
 * @param spareLoops how many event loops a replica has for clients and transfers, besides the one that orders
 * @param patienceMillis the base time, of which the heartbeat interval and the timeouts for connecting are
 *     multiples
 */
public record NetworkPlatform(
        boolean epoll, boolean boringSsl, int spareLoops, Resolver resolver, long patienceMillis) {
    /** Looks a host name up, and may block. */
    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    /**
     * Chooses the fastest implementations that load on this machine. With two cores there are no spare loops, since
     * they would only add hand-offs between threads.
     */
    public static NetworkPlatform best() {
        int spareLoops = Math.min(4, (Runtime.getRuntime().availableProcessors() - 1) / 2);
        return new NetworkPlatform(
                Epoll.isAvailable(), OpenSsl.isAvailable(), spareLoops, UncachedHostResolver.ofSystem(), 1000);
    }

    public NetworkPlatform resolvingWith(Resolver names) {
        return new NetworkPlatform(epoll, boringSsl, spareLoops, names, patienceMillis);
    }

    IoHandlerFactory ioHandlers() {
        return epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    }

    public Channel newSocket() {
        return epoll ? new EpollSocketChannel() : new NioSocketChannel();
    }

    ServerChannel newServerSocket() {
        return epoll ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    @Override
    public String toString() {
        return (epoll ? "epoll" : "NIO") + " and " + (boringSsl ? "BoringSSL" : "the JDK's TLS");
    }
}
