from mlirnb.analysis.aliasing import underlying, users_through_views

__all__ = ["underlying", "users_through_views"]
