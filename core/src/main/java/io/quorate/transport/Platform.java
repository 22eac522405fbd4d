package io.quorate.transport;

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
 * What the transport uses of the machine.
 *
 * @param spareLoops the event loops that a replica has for clients and bulk, beside the one that orders
 * @param patienceMillis the unit of every wait on a silent connection
 */
public record Platform(boolean epoll, boolean boringSsl, int spareLoops, Resolver resolver, long patienceMillis) {
    /** Looks a host name up, and may block. */
    public interface Resolver {
        InetAddress[] resolve(String host) throws UnknownHostException;
    }

    /** The fastest that loads here. On two cores a further loop would only add hand-offs. */
    public static Platform best() {
        int spareLoops = Math.min(4, (Runtime.getRuntime().availableProcessors() - 1) / 2);
        return new Platform(Epoll.isAvailable(), OpenSsl.isAvailable(), spareLoops, Names.ofSystem(), 1000);
    }

    public Platform resolvingWith(Resolver names) {
        return new Platform(epoll, boringSsl, spareLoops, names, patienceMillis);
    }

    IoHandlerFactory ioHandlers() {
        return epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    }

    Channel newSocket() {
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
