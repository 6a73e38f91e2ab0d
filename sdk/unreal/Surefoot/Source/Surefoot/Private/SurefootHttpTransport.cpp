#include "SurefootHttpTransport.h"

#include "HttpModule.h"
#include "Interfaces/IHttpRequest.h"
#include "Interfaces/IHttpResponse.h"
#include "SurefootConversions.h"

namespace
{
surefoot::HttpResponse ReadResponse(const FHttpResponsePtr& Response, bool bSucceeded)
{
	surefoot::HttpResponse Result;
	if (!bSucceeded || !Response.IsValid())
	{
		Result.error = "the request failed; LogHttp has the cause";
		return Result;
	}
	Result.status = Response->GetResponseCode();
	for (const FString& Line : Response->GetAllHeaders())
	{
		FString Name;
		FString Value;
		if (Line.Split(TEXT(":"), &Name, &Value))
		{
			Result.headers.push_back({ToSdk(Name), ToSdk(Value.TrimStartAndEnd())});
		}
	}
	const TArray<uint8>& Body = Response->GetContent();
	Result.body.assign(Body.GetData(), Body.GetData() + Body.Num());
	return Result;
}
}

void FSurefootHttpTransport::Post(surefoot::HttpRequest Request, surefoot::HttpCompletion Done)
{
	const auto Http = FHttpModule::Get().CreateRequest();
	Http->SetVerb(TEXT("POST"));
	Http->SetURL(FromSdk(Request.url));
	Http->SetTimeout(static_cast<float>(Request.timeout));
	for (const surefoot::HttpHeader& Header : Request.headers)
	{
		Http->SetHeader(FromSdk(Header.name), FromSdk(Header.value));
	}
	Http->SetContent(TArray<uint8>(Request.body->data(), static_cast<int32>(Request.body->size())));

	// A delegate may move its captures with memcpy, which a std::function does not survive.
	const TSharedRef<surefoot::HttpCompletion> Completion = MakeShared<surefoot::HttpCompletion>(std::move(Done));
	Http->OnProcessRequestComplete().BindLambda([Completion](FHttpRequestPtr, FHttpResponsePtr Response, bool bSucceeded)
	{
		(*Completion)(ReadResponse(Response, bSucceeded));
	});
	if (!Http->ProcessRequest())
	{
		(*Completion)(ReadResponse(nullptr, false));
	}
}
