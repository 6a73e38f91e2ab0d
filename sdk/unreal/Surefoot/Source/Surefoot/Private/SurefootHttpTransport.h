#pragma once

#include "surefoot/transport.h"

/** Posts with the engine's HTTP module, which has its own thread and its own trusted certificates. */
class FSurefootHttpTransport final : public surefoot::Transport
{
public:
	virtual void Post(surefoot::HttpRequest Request, surefoot::HttpCompletion Done) override;
};
